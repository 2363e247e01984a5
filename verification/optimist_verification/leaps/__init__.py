"""What the claims about leaping need: episodes, their exact laws, and ways to sample them."""
