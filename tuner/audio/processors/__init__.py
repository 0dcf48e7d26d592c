"""Anyone's processor: what its code is, and how it is run in a process of its own."""
