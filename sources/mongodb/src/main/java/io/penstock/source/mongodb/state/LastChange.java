package io.penstock.source.mongodb.state;

import org.bson.BsonTimestamp;

/** The last change to a document that the stream has given. An oplog that lacks it is not the one that was read. */
public record LastChange(String database, BsonTimestamp time) {}
