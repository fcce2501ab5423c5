package io.penstock.source.postgres.log;

/**
 * One version of a publication's own row in the catalog, which holds its options and not its tables. A publication that left
 * an operation out for a while shows that in no other way.
 *
 * @param transaction the id of the one that wrote the row
 */
public record PublicationVersion(long transaction, long owner) {
    /** A new owner explains a new version. */
    public boolean mayHaveOtherOptionsThan(PublicationVersion earlier) {
        return transaction != earlier.transaction && owner == earlier.owner;
    }
}
