package io.penstock.core.pipeline;

import io.penstock.spi.PenstockException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Which target has claimed which place. Two that kept one table up to date would undo each other's changes. */
final class Owners {
    private final Map<String, String> targets = new ConcurrentHashMap<>();

    void claim(String place, String target) {
        String owner = targets.computeIfAbsent(place, unused -> target);
        if (!owner.equals(target)) {
            throw PenstockException.config("The targets '" + owner + "' and '" + target + "' would both write " + place)
                    .remedy(
                            "Give each a table of its own. To write one table faster, use one target and set its parallelism.");
        }
    }
}
