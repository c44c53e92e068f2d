"""From labelled recordings to the array that explains them."""
