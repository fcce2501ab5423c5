package io.penstock.processor.embeddings;

/** A text that the model takes, and a count that its tokens do not pass. */
record Input(String text, int mostTokens) {}
