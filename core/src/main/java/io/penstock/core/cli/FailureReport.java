package io.penstock.core.cli;

import static java.util.Objects.requireNonNullElse;

import io.penstock.core.config.Flags;
import io.penstock.core.config.InvalidConfigException;
import io.penstock.core.config.Passwords;
import io.penstock.spi.PenstockException;
import java.io.PrintWriter;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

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

    /** Picocli's own report repeats every argument that it cannot place, and one of those may be a password. */
    static int printUsage(ParameterException failure, PrintWriter err) {
        String message = String.valueOf(failure.getMessage()).replaceFirst("^Error: ", "");
        String help = "See '" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
        if (failure instanceof UnmatchedArgumentException unmatched) {
            String first = unmatched.getUnmatched().get(0);
            message = unmatched.isUnknownOption()
                    ? "Unknown option '" + first.split("=", 2)[0] + "'"
                    : "Unexpected argument '" + first + "'";
            help = unmatched.getSuggestions().stream()
                            .findFirst()
                            .map(near -> "Did you mean '" + near + "'? ")
                            .orElse("")
                    + help;
        }
        print(PenstockException.config(message).remedy(help), err);
        return BAD_USAGE;
    }

    private static void print(PenstockException failure, PrintWriter err) {
        PenstockException problem = Flags.reword(failure);
        String line = problem.place().map(place -> place + ": ").orElse("") + problem.getMessage();
        // A config error repeats what the user wrote, which may be a URL in the wrong place.
        err.println(
                "error: " + (problem.kind() == PenstockException.Kind.CONFIG ? Passwords.hiddenInText(line) : line));
        problem.remedy().ifPresent(remedy -> err.println("  " + remedy));
    }
}
