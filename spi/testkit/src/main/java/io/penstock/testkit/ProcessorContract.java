package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorFactory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What every processor must do. Extend it, and give it an example of input and the output that it should yield. */
public abstract class ProcessorContract {
    protected abstract ProcessorFactory factory();

    protected abstract Settings settings();

    /** Two changes or more. Include updates, deletes, NULLs and absent cells where the processor takes them. */
    protected abstract ChangeBatch input();

    /** For a processor that routes, its first output. What it gives when the input ends comes last. */
    protected abstract ChangeBatch expectedOutput();

    @Test
    public void declaresItsOptionsWell() {
        Conformance.assertWellDeclared(factory());
    }

    @Test
    public void yieldsTheExpectedChangesUnderTheSchemaThatItStates() {
        try (Processor processor = create(null)) {
            Binding binding = processor.bind(input().schema());
            List<Change> output = new ArrayList<>(binding.process(input().changes()));
            output.addAll(rest(processor));

            assertThat(binding.output()).isEqualTo(expectedOutput().schema());
            assertThat(output).isEqualTo(expectedOutput().changes());
            Conformance.assertConforms(ChangeBatch.of(binding.output(), output));
        }
    }

    @Test
    public void yieldsTheSameHoweverTheChangesAreBatched() {
        List<Change> output = new ArrayList<>();
        try (Processor processor = create(null)) {
            Binding binding = processor.bind(input().schema());
            output.addAll(binding.process(List.of()));
            input().changes().forEach(change -> output.addAll(binding.process(List.of(change))));
            output.addAll(rest(processor));
        }

        assertThat(output).isEqualTo(expectedOutput().changes());
    }

    @Test
    public void yieldsTheSameWhereverItIsRestarted() {
        List<Change> changes = input().changes();
        assertThat(changes).as("input").hasSizeGreaterThan(1);
        for (int stop = 1; stop < changes.size(); stop++) {
            List<Change> output = new ArrayList<>();
            SavedState saved;
            try (Processor first = create(null)) {
                output.addAll(first.bind(input().schema()).process(changes.subList(0, stop)));
                saved = first.save().orElse(null);
            }
            try (Processor second = create(saved)) {
                output.addAll(second.bind(input().schema()).process(changes.subList(stop, changes.size())));
                output.addAll(rest(second));
            }

            assertThat(output)
                    .as("restarted after %d changes", stop)
                    .isEqualTo(expectedOutput().changes());
        }
    }

    private static List<Change> rest(Processor processor) {
        return processor.finish().stream()
                .flatMap(batch -> batch.changes().stream())
                .toList();
    }

    private Processor create(@Nullable SavedState saved) {
        return factory().create(settings(), new TestContext().resumingFrom(saved));
    }
}
