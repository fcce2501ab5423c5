package io.penstock.it.campaign;

/** Where a campaign's pipeline keeps its state, and how many processes run it. */
enum Deployment {
    FOLDER("", 1),
    /** Each process starts on an empty disk. */
    NO_DISK("name = shop, state { store = clickhouse, target = merged, lease = 2s }", 1),
    STANDBY(NO_DISK.keys, 2);

    private final String keys;
    private final int processes;

    Deployment(String keys, int processes) {
        this.keys = keys;
        this.processes = processes;
    }

    String keys() {
        return keys;
    }

    int processes() {
        return processes;
    }
}
