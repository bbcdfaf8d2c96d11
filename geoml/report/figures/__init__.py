"""The figures of the report and of a paper. Only this package imports Matplotlib.

A figure is one function of a target's results and a `Style`. It asks a `Canvas` for axes, draws on
them, and yields a `Plot`: the canvas, its numbers and a caption. If it cannot be drawn, it may
yield a `Note` that tells a paper's author why. To add one, write such a function, and list it in
`saving.FIGURES` with what it needs of a run.
"""
