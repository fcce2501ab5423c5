package io.penstock.core.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import io.penstock.core.plugin.Catalog;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends logs to standard error. Only Penstock and the plugins' own classes are heard by default: their libraries log
 * stack traces for failures that the plugins go on to explain.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final String OWN_LOGGERS = "io.penstock";

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(loggers);
        encoder.setCharset(UTF_8);
        encoder.setPattern("%d{yyyy-MM-dd HH:mm:ss} %-5level %msg%n");
        encoder.start();
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(loggers);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        loggers.getLogger(OWN_LOGGERS).setLevel(Level.INFO);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    static void listenTo(Catalog catalog, boolean verbose) {
        LoggerContext loggers = (LoggerContext) LoggerFactory.getILoggerFactory();
        Stream.concat(Stream.of(OWN_LOGGERS), catalog.entries().stream().map(Catalog.Entry::loggerName))
                .forEach(name -> loggers.getLogger(name).setLevel(verbose ? Level.DEBUG : Level.INFO));
        // No lower: at INFO and below, libraries print their configuration and their traffic, secrets included.
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(verbose ? Level.WARN : Level.OFF);
    }

    /** Leaves out what sources say of their progress, which in a dry run would read as if rows were being loaded. */
    static void keepToWarnings() {
        ((LoggerContext) LoggerFactory.getILoggerFactory())
                .getLoggerList().stream()
                        .filter(logger -> Level.INFO.equals(logger.getLevel()))
                        .forEach(logger -> logger.setLevel(Level.WARN));
    }
}
