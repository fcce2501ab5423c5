package io.penstock.core.tql.adapter;

import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;

/** Maps the clauses of CREATE APPLICATION. */
public final class Applications {
    private Applications() {}

    public static void map(Script.Application application, Draft file, Report report) {
        Properties clauses = new Properties(application.clauses(), report);
        clauses.take("EXCEPTIONHANDLER").ifPresent(handler -> {
            if (Properties.loosen(handler.value()).contains("ignore")) {
                file.set("on-error", "reject", handler.line());
                report.note(
                        handler.line(),
                        "A bad record is kept in the exception store. Any other failure stops the pipeline.");
            } else {
                clauses.noEffect(handler, "a failure stops the pipeline anyway");
            }
        });
        clauses.read(
                "EXCEPTIONSTORE",
                store -> file.set("on-error", "reject", store.line())
                        .block("rejects", store.line())
                        .set("ttl", Policies.time(store.value(), store)));
        clauses.ignore("every flush is a checkpoint", "RECOVERY");
        clauses.ignore("events never leave the process", "ENCRYPTION");
        clauses.ignore("restarting is the service manager's job", "AUTORESUME");
    }
}
