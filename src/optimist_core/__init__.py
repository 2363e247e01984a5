"""What both twins are told: models, algorithms with their options and traits, and errors."""
