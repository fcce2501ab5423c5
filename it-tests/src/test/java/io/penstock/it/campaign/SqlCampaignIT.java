package io.penstock.it.campaign;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCampaignIT {
    @Test
    void mySqlEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new SqlShop.MySql(), folder);
    }

    @Test
    void postgresEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new SqlShop.Postgres(), folder);
    }
}
