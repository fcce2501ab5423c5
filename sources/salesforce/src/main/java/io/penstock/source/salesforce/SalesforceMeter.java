package io.penstock.source.salesforce;

import static java.util.stream.Collectors.toSet;

import io.penstock.source.salesforce.api.SoapApi;
import io.penstock.source.salesforce.object.Soql;
import io.penstock.source.salesforce.state.SalesforcePosition;
import io.penstock.source.salesforce.state.Stage;
import io.penstock.spi.source.Load;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Position;
import io.penstock.spi.type.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Counts the records of the objects that are being copied. Requests are rationed, so it measures no backlog. */
final class SalesforceMeter implements Meter {
    private final SoapApi api;
    private final Position start;

    /** Each object costs one request for each copy, even if that fails. */
    private final Map<TableName, Load> loads = new HashMap<>();

    SalesforceMeter(SoapApi api, Position start) {
        this.api = api;
        this.start = start;
    }

    @Override
    public Map<TableName, Load> loads(Optional<Position> committed) {
        Set<TableName> objects = ((SalesforcePosition) committed.orElse(start))
                .objects().stream()
                        .filter(object -> object.stage() != Stage.LOADED)
                        .map(object -> TableName.of(object.shape().name()))
                        .collect(toSet());
        loads.keySet().retainAll(objects);
        for (TableName object : objects) {
            if (loads.putIfAbsent(object, Load.ofRows(0)) == null) {
                loads.put(object, Load.ofRows(api.count(Soql.count(object.name()))));
            }
        }
        return Map.copyOf(loads);
    }
}
