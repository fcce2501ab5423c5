package io.penstock.core.cli;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import io.penstock.core.config.PipelineFile;
import io.penstock.core.reject.Reject;
import io.penstock.core.status.Printable;
import io.penstock.spi.option.Option;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a reject. */
final class RejectText {
    private static final int LONGEST_SHOWN = 2000;

    private RejectText() {}

    static String forPeople(Reject reject) {
        String record = reject.content().text();
        String standing = switch (reject.order().standing()) {
            case WATCHED, UNWATCHED -> "";
            case SUPERSEDED -> ", superseded by a newer change";
            case OUTDATED -> ", outdated";
        };
        return Stream.of(
                        "#" + reject.id() + " " + reject.time().truncatedTo(ChronoUnit.SECONDS) + " "
                                + reject.site().table()
                                + reject.operation()
                                        .map(operation -> " " + Option.spell(operation))
                                        .orElse("")
                                + ", refused by " + partOf(reject) + standing,
                        "  at:     " + reject.place(),
                        "  reason: " + reject.reason(),
                        "  record: "
                                + (record.length() <= LONGEST_SHOWN
                                        ? record
                                        : record.substring(0, LONGEST_SHOWN) + "... (--json has all)"))
                .map(Printable::of)
                .collect(joining(System.lineSeparator()));
    }

    private static String partOf(Reject reject) {
        return reject.site().part().replace("target " + PipelineFile.SOLE_TARGET, "target");
    }

    static String json(Reject reject) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("id", reject.id());
        fields.put("time", reject.time().toString());
        fields.put("table", reject.site().table().toString());
        fields.put("operation", reject.operation().map(Option::spell).orElse(null));
        fields.put("refused-by", partOf(reject));
        fields.put("position", reject.place());
        fields.put("reason", reject.reason());
        fields.put("record", reject.content().text());
        fields.put("superseded", reject.order().standing() == Reject.Standing.SUPERSEDED);
        return ConfigValueFactory.fromMap(fields).render(ConfigRenderOptions.concise());
    }
}
