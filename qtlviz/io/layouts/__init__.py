"""One reader for each layout. All give a `RawCross`, with codes and names as in the files."""
