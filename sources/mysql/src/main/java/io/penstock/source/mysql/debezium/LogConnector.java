package io.penstock.source.mysql.debezium;

import io.debezium.connector.mysql.MySqlConnector;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.connect.connector.Task;

/** Debezium's MySQL connector, with a task that only streams. */
public final class LogConnector extends MySqlConnector {
    @Override
    public Class<? extends Task> taskClass() {
        return LogTask.class;
    }

    /** The source has tested the connection already, and explains its failures better. */
    @Override
    public Config validate(Map<String, String> properties) {
        return new Config(List.of());
    }
}
