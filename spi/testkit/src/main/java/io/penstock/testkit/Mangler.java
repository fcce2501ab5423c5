package io.penstock.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.sun.management.ThreadMXBean;
import io.penstock.spi.PenstockException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * Feeds a parser damaged copies of sound inputs. It must take each or refuse it in its own way, and neither hang, overflow its stack
 * nor allocate far more than the input explains. The cases are the same in every run. The system property {@code penstock.fuzz}
 * multiplies their number.
 */
public final class Mangler {
    private static final int SCALE = Integer.getInteger("penstock.fuzz", 1);
    private static final Duration PATIENCE = Duration.ofMinutes(2).multipliedBy(SCALE);
    private static final long ALLOWANCE = 64 << 20;
    private static final long ALLOWANCE_PER_CHARACTER = 20_000;
    private static final int LONGEST_INPUT = 50_000;
    private static final int LONGEST_SHOWN = 600;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static final Pattern WORD = Pattern.compile("\\w+|.", Pattern.DOTALL);
    private static final Pattern BYTE = Pattern.compile("(?s).");
    private static final List<String> ODD_WORDS = List.of(
            "0 -1 256 2147483647 9223372036854775808 1e999999999 1e-999999999 null ' \" ` \\ ( ) [ ] { } < > , . : ; % @ # /* -- \n \0 İ 😀 \ud800"
                    .split(" ", -1));
    private static final List<String> ODD_BYTES = Stream.concat(
                    IntStream.range(0, 256).mapToObj(Character::toString),
                    Stream.of(0, 1, 0x7F, 0x80, 0xFF)
                            .flatMap(each -> Collections.nCopies(40, Character.toString(each)).stream()))
            .toList();

    private final Random random = new Random(1);
    private final int cases;
    private final Predicate<Throwable> isRefusal;

    /** The predicate tells the parser's own refusals from any other failure. */
    public Mangler(int cases, Predicate<Throwable> isRefusal) {
        this.cases = scaled(cases);
        this.isRefusal = isRefusal;
    }

    /** A number of cases, for a test that makes its own. */
    public static int scaled(int cases) {
        return cases * SCALE;
    }

    /** Whether a failure is one that Penstock explains, with its place. */
    public static boolean isLocated(Throwable failure) {
        return failure instanceof PenstockException known
                && known.kind() != PenstockException.Kind.BUG
                && known.place().isPresent();
    }

    /** Texts are cut between their words. */
    public void mangleTexts(List<String> samples, ThrowingConsumer<String> parser) {
        run(samples, WORD, ODD_WORDS, parser);
    }

    public void mangleBytes(List<byte[]> samples, ThrowingConsumer<byte[]> parser) {
        run(
                samples.stream().map(bytes -> new String(bytes, ISO_8859_1)).toList(),
                BYTE,
                ODD_BYTES,
                text -> parser.accept(text.getBytes(ISO_8859_1)));
    }

    private void run(List<String> samples, Pattern piece, List<String> oddities, ThrowingConsumer<String> parser) {
        List<List<String>> cut = samples.stream()
                .map(sample ->
                        piece.matcher(sample).results().map(MatchResult::group).toList())
                .toList();
        Map<String, String> faults = new TreeMap<>();
        assertTimeoutPreemptively(PATIENCE, () -> {
            for (String sample : samples) {
                parser.accept(sample);
            }
            for (int i = 0; i < cases; i++) {
                List<String> pieces = new ArrayList<>(pick(cut));
                do {
                    edit(pieces, random.nextBoolean() ? oddities : pick(cut));
                } while (random.nextInt(3) == 0);
                String input = String.join("", pieces);
                faultOf(input, parser)
                        .ifPresent(fault -> faults.merge(
                                fault, input, (one, other) -> one.length() <= other.length() ? one : other));
            }
        });
        assertThat(faults.entrySet().stream().map(fault -> fault.getKey() + " for " + show(fault.getValue())))
                .as("faults")
                .isEmpty();
    }

    private void edit(List<String> pieces, List<String> others) {
        int at = random.nextInt(pieces.size() + 1);
        List<String> run = pieces.subList(at, Math.min(pieces.size(), at + 1 + random.nextInt(4)));
        int kind = random.nextInt(100);
        if (kind < 55) {
            run.subList(0, Math.min(run.size(), random.nextBoolean() ? 1 : run.size()))
                    .replaceAll(old -> pick(others));
        } else if (kind < 75) {
            run.add(0, pick(others));
        } else if (kind < 95) {
            run.clear();
        } else if (kind < 98) {
            pieces.subList(at, pieces.size()).clear();
        } else {
            String repeated = String.join("", run);
            run.add(
                    0,
                    repeated.repeat(
                            random.nextInt(1 + LONGEST_INPUT / Math.max(1, repeated.length())) >> random.nextInt(12)));
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A fault is named by its class and where it arose, so that each is reported once. */
    private Optional<String> faultOf(String input, ThrowingConsumer<String> parser) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        try {
            parser.accept(input);
        } catch (Throwable failure) {
            if (!isRefusal.test(failure)) {
                return Optional.of(failure.getClass().getSimpleName()
                        + Arrays.stream(failure.getStackTrace())
                                .filter(frame -> frame.getModuleName() == null)
                                .findFirst()
                                .map(frame -> " at " + frame)
                                .orElse(""));
            }
        }
        boolean greedy = THREADS.getCurrentThreadAllocatedBytes() - before
                > ALLOWANCE + ALLOWANCE_PER_CHARACTER * input.length();
        return greedy ? Optional.of("A huge allocation") : Optional.empty();
    }

    private static String show(String input) {
        return input.chars()
                .limit(LONGEST_SHOWN)
                .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "<" + Integer.toHexString(c) + ">")
                .collect(joining());
    }
}
