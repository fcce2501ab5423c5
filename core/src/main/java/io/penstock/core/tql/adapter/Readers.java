package io.penstock.core.tql.adapter;

import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;

/** Finds the mapping for each of Striim's readers. */
public final class Readers {
    private Readers() {}

    public static Reading map(Script.Source declared, Profiles profiles, Report report) {
        Properties properties = new Properties(declared.reader(), report);
        Draft source = new Draft(declared.line());
        Connection connection = new Connection(declared.name(), properties, profiles, source);
        DatabaseReaders databases = new DatabaseReaders(declared.name(), properties, connection, source);
        ServiceReaders services = new ServiceReaders(properties, connection, source);
        RecordReaders records = new RecordReaders(declared, properties, connection, source);
        Reading reading = switch (Properties.loosen(declared.reader().name())) {
            case "databasereader" -> databases.initialLoad();
            case "mysqlreader", "mariadbreader" -> databases.changes(DatabaseReaders.MYSQL);
            case "oraclereader" -> databases.changes(DatabaseReaders.ORACLE);
            case "postgresqlreader" -> databases.changes(DatabaseReaders.POSTGRES);
            case "mongodbreader" -> services.mongoDb();
            case "salesforcereader" -> services.salesforce();
            case "filereader" -> records.files();
            case "kafkareader" -> records.kafka();
            default ->
                throw new Fault(
                        declared.reader().line(),
                        declared.reader().name() + " cannot be imported. The readers are DatabaseReader, MySQLReader,"
                                + " MariaDBReader, OracleReader, PostgreSQLReader, MongoDBReader, SalesforceReader,"
                                + " FileReader and KafkaReader");
        };
        if (declared.parser().isPresent() && !reading.tables().isEmpty()) {
            throw new Fault(declared.parser().get().line(), declared.reader().name() + " takes no parser");
        }
        Policies.mapRetry(properties, source);
        properties.ignore("a run ends by itself when its source has no more", "QuiesceOnILCompletion");
        properties.ignore("a missing table is created", "CreateSchema", "MigrateSchema");
        properties.finish();
        return reading;
    }
}
