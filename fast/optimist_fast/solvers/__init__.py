"""Analysis of a known model, by sparse linear algebra."""
