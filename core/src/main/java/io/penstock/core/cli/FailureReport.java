package io.penstock.core.cli;

import static java.util.Objects.requireNonNullElse;

import io.penstock.core.config.InvalidConfigException;
import io.penstock.spi.PenstockException;
import java.io.PrintWriter;

/** Tells the user why a command failed, and chooses the exit status. */
final class FailureReport {
    static final int FAILED = 1;
    static final int BAD_USAGE = 2;

    private FailureReport() {}

    static int print(Throwable failure, boolean verbose, PrintWriter err) {
        if (failure instanceof InvalidConfigException invalid) {
            invalid.problems().forEach(problem -> print(problem, err));
            return BAD_USAGE;
        }
        PenstockException explained = failure instanceof PenstockException known
                ? known
                : PenstockException.bug("Penstock failed unexpectedly: " + failure)
                        .because(failure);
        print(explained, err);
        if (verbose || explained.kind() == PenstockException.Kind.BUG) {
            requireNonNullElse(explained.getCause(), explained).printStackTrace(err);
        }
        err.flush();
        return explained.kind() == PenstockException.Kind.CONFIG ? BAD_USAGE : FAILED;
    }

    private static void print(PenstockException problem, PrintWriter err) {
        err.println("error: " + problem.place().map(place -> place + ": ").orElse("") + problem.getMessage());
        problem.remedy().ifPresent(remedy -> err.println("  " + remedy));
    }
}
