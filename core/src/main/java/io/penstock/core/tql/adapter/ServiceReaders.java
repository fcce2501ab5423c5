package io.penstock.core.tql.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Script;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Maps the readers of MongoDB and Salesforce. */
record ServiceReaders(Properties properties, Connection connection, Draft source) {
    Reading mongoDb() {
        source.set("type", "mongodb");
        if (!connection.byProfile("url", "password", "ConnectionURL", "Username", "Password", "authDB")) {
            Optional<Script.Property> login = properties.take("authDB");
            connection.plain(properties.require("ConnectionURL"), "url", url -> mongoUrl(url, login));
            connection.plain("Username", "user");
            connection.secret("Password", "password");
        }
        UnaryOperator<String> spelling = name -> TableEntry.toPattern(name).replace('$', '*');
        List<TableEntry> collections = list(properties.require("collections"), "collections", spelling);
        properties.read("excludeCollections", excluded -> list(excluded, "exclude-collections", spelling));
        properties.ignore("documents are read in batches of the source's own", "FetchSize");
        properties.ignore("a change always carries the whole document", "FullDocumentUpdateLookup");
        return Reading.ofTables(source, collections, spelling, mode());
    }

    private static String mongoUrl(String given, Optional<Script.Property> login) {
        String url = given.contains("://") ? given : "mongodb://" + given;
        String separator = url.contains("?") ? "&" : url.indexOf('/', url.indexOf("://") + 3) < 0 ? "/?" : "?";
        return url
                + login.map(database -> separator + "authSource=" + URLEncoder.encode(database.value(), UTF_8))
                        .orElse("");
    }

    Reading salesforce() {
        source.set("type", "salesforce");
        if (!connection.byProfile(
                "url",
                "access-token",
                "apiEndPoint",
                "authToken",
                "Username",
                "Password",
                "securityToken",
                "consumerKey",
                "consumerSecret")) {
            connection.plain(properties.require("apiEndPoint"), "url", UnaryOperator.identity());
            connection.secret("authToken", "access-token");
            connection.plain("consumerKey", "client-id");
            connection.secret("consumerSecret", "client-secret");
            connection.plain("Username", "user");
            connection.secret("Password", "password");
            connection.secret("securityToken", "security-token");
        }
        properties.ignore(
                "the keys that are set choose the login, and renew a token if they can",
                "OAuthAuthorizationFlows",
                "autoAuthTokenRenewal");
        List<TableEntry> objects = list(properties.require("sObjects"), "objects", TableEntry::toPattern);
        Reading reading = Reading.ofTables(source, objects, TableEntry::toPattern, mode());
        if (reading.patterns().stream().noneMatch(name -> name.endsWith("*"))) {
            properties.ignore("sObjects names each object", "customObjects");
        } else if (!properties.flag("customObjects").orElse(false)
                && reading.patterns().stream().noneMatch(name -> name.endsWith("__c"))) {
            source.setTexts("exclude-objects", List.of("*__c"), properties.line());
        }
        properties.read(
                "pollingInterval",
                every -> source.set("poll-interval", Policies.time(every.value(), every), every.line()));
        properties.copy("threadPoolSize", source, "parallelism");
        properties
                .choice("returnPicklistDataAs", "api", "api-names", "label", "labels")
                .ifPresent(kind -> source.set("picklists", kind));
        if (properties.flag("useBulkLoadV2").orElse(false)) {
            source.block("snapshot", properties.line()).set("api", "bulk");
        }
        return reading;
    }

    private String mode() {
        return properties
                .choice("mode", "InitialLoad", "snapshot", "Incremental", "stream", "Automated", "snapshot-and-stream")
                .orElse("snapshot");
    }

    private List<TableEntry> list(Script.Property property, String key, UnaryOperator<String> spelling) {
        List<TableEntry> entries = TableEntry.parseAll(property);
        source.setTexts(
                key, entries.stream().map(TableEntry::name).map(spelling).toList(), property.line());
        return entries;
    }
}
