package io.penstock.core.tql.flow;

import io.penstock.core.tql.adapter.Writers;
import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Script;
import java.util.List;

/**
 * A branch as processors and a target.
 *
 * @param writing its target has no tables yet
 */
record Lane(Script.Target declared, List<Draft> processors, Writers.Writing writing, List<Draft> tables) {
    /** What two lanes must share to be one. */
    List<Object> shape() {
        return List.of(processors, writing.target(), tables);
    }

    /** The server, as far as the file tells. */
    List<Object> server() {
        return List.of(writing.target().find("url"), writing.target().base().map(Draft.Base::path));
    }
}
