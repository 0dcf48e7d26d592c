"""A search asks about the same settings many times, so what is worked out for them is kept."""

from collections.abc import Callable
from itertools import filterfalse

import numpy as np

from tuner.arrays import Floats

_MOST_REMEMBERED = 20_000


class Memo:
    """This keeps the results of one function, for each vector that it has been given."""

    def __init__(self) -> None:
        self._known: dict[bytes, bytes] = {}

    def of(
        self, vectors: Floats, work_out: Callable[[Floats], Floats], shape: tuple[int, ...] = ()
    ) -> Floats:
        """Give a result of this shape for each vector. Only the new vectors are worked out."""
        # A full table is replaced and not emptied, since another thread may be reading it.
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        known, flat = self._known, np.reshape(vectors, (-1, np.shape(vectors)[-1]))
        keys = _bytes_by_row(flat)
        if new := [*dict.fromkeys(filterfalse(known.__contains__, keys))]:
            results = work_out(np.frombuffer(bytearray().join(new)).reshape(len(new), -1))
            known.update(zip(new, _bytes_by_row(results.reshape(len(new), -1)), strict=True))
        joined = bytearray().join(map(known.__getitem__, keys))
        return np.frombuffer(joined).reshape(np.shape(vectors)[:-1] + shape)


def _bytes_by_row(rows: Floats) -> list[bytes]:
    doubles = np.ascontiguousarray(rows, dtype=float)
    return list(doubles.view(f"V{doubles.itemsize * doubles.shape[1]}").ravel().tolist())
