package io.penstock.core.tql.adapter;

import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.draft.Value;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;

/** Maps an embedding generator. */
public final class Generators {
    private Generators() {}

    /** The keys of an embeddings processor, but for its text and column. A profile with the generator's name may add to them. */
    public static Draft map(Script.Generator generator, Profiles profiles, Report report) {
        if (!generator.provider().name().equalsIgnoreCase("OpenAI")) {
            throw new Fault(generator.provider().line(), "Only a generator USING OPENAI can be imported");
        }
        Properties properties = new Properties(generator.provider(), report);
        Draft processor = new Draft(generator.line());
        properties.copy("modelName", processor, "model");
        properties.copy("dimensions", processor, "dimensions");
        properties.take("modelProvider");
        new Connection(generator.name(), properties, profiles, processor).secret("apiKey", "api-key");
        profiles.find(generator.name()).ifPresent(profile -> Profiles.apply(profile, processor));
        if (!processor.has("base-url")) {
            // The name that OpenAI's own clients read.
            processor.set("base-url", new Value.Variable("OPENAI_BASE_URL", true), generator.line());
        }
        properties.finish();
        return processor;
    }
}
