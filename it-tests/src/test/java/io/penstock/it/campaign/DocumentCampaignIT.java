package io.penstock.it.campaign;

import io.penstock.it.fixture.Slow;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of these sources also has a short test of kills, beside its other tests. */
@Slow
class DocumentCampaignIT {
    @Test
    void mongoDbEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new MongoShop(), folder);
    }

    @Test
    void kafkaEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new KafkaShop(), folder);
    }

    @Test
    void s3EndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new S3Shop(), folder);
    }
}
