"""Every reader of tables shares these steps: a grid of cells, its headers, and a mapping."""
