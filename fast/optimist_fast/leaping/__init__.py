"""Draw the counts of many steps at once, with the law that stepping gives them."""
