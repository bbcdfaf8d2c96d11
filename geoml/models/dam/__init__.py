"""A dam's model: a fit on its loads, corrected by that fit's latest residuals."""
