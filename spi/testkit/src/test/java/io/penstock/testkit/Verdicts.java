package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Runs a contract's tests by hand, so that their failure can be the expected result. */
final class Verdicts {
    private Verdicts() {}

    /** The names of the tests that fail, each run on a new instance. */
    static List<String> failures(Supplier<?> contract) throws IllegalAccessException {
        List<String> failed = new ArrayList<>();
        for (Method method : contract.get().getClass().getMethods()) {
            try {
                if (method.isAnnotationPresent(Test.class)) {
                    method.invoke(contract.get());
                }
            } catch (InvocationTargetException e) {
                assertThat(e.getCause()).isInstanceOf(AssertionError.class);
                failed.add(method.getName());
            }
        }
        return failed;
    }
}
