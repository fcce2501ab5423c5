package io.penstock.it.campaign;

import io.penstock.it.fixture.Slow;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocumentCampaignIT {
    @Test
    void mongoDbEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new MongoShop(), folder);
    }

    @Slow
    @Test
    void kafkaEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new KafkaShop(), folder);
    }

    @Test
    void s3EndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new S3Shop(), folder);
    }
}
