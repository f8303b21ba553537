"""Problems and portfolios, from the names and files that users give."""
