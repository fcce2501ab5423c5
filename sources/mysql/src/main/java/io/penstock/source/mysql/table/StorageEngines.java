package io.penstock.source.mysql.table;

import java.util.Locale;
import java.util.Set;

/** Facts about storage engines. */
public final class StorageEngines {
    private StorageEngines() {}

    /** Whether its tables only show the rows of other tables, whose changes are logged under their names or on their server. */
    public static boolean keepsRowsElsewhere(String engine) {
        return Set.of("MERGE", "MRG_MYISAM", "FEDERATED").contains(engine.toUpperCase(Locale.ROOT));
    }
}
