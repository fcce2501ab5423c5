/** Runs a pipeline: read, process, prepare, checkpoint, commit, acknowledge. */
@NullMarked
package io.penstock.core.pipeline;

import org.jspecify.annotations.NullMarked;
