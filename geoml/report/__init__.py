"""Terminal tables, figures and HTML, made from stored results alone."""
