package io.penstock.it.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Application;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalesforceTqlIT extends OrgCase {
    @Test
    void anAutomatedApplicationCopiesAndThenMerges(@TempDir Path folder) throws IOException {
        String kept = account.insert("Name", "Acme");
        String gone = account.insert("Name", "Globex");
        Application application = new Application(folder, """
                CREATE APPLICATION Crm RECOVERY 5 MINUTE INTERVAL USE EXCEPTIONSTORE TTL : '7d';
                CREATE FLOW All1;
                CREATE SOURCE Org USING Global.SalesForceReader (apiEndPoint: '%s/', authToken: '%s', sObjects: 'Account',
                  OAuthAuthorizationFlows: 'PASSWORD', autoAuthTokenRenewal: false, useConnectionProfile: false, mode: 'Automated',
                  pollingInterval: '2 min', customObjects: false, MigrateSchema: true, threadPoolSize: 2) OUTPUT TO Records;
                CREATE TARGET Out1 USING CH (Tables: 'Account,DW.accounts', Mode: 'MERGE', DeleteStrategy: 'LightweightDelete')
                INPUT FROM Records;
                END FLOW All1;
                END APPLICATION Crm;
                """.formatted(org.url(), org.login.issue()));

        application.catchUp();
        org.advance(HOUR);
        account.update(kept, "Name", "Acme AB");
        account.delete(gone);
        application.catchUp();

        assertThat(application.query("SELECT Id, Name FROM DW.accounts")).containsExactly(kept + "|Acme AB");
    }
}
