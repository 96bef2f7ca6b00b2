package dev.sheaf.spark;

import dev.sheaf.spark.plan.SheafColumnarRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.execution.ColumnarRule;
import scala.runtime.BoxedUnit;

/** Adds the columnar rule to a session. {@code SheafPlugin} registers it by name. */
public final class SheafExtension implements SparkSessionExtensionsProvider {
    /** Instantiated reflectively by Spark. */
    public SheafExtension() {}

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectColumnar(_ -> new ColumnarRule() {
            @Override
            public SheafColumnarRule preColumnarTransitions() {
                return new SheafColumnarRule();
            }
        });
        return BoxedUnit.UNIT;
    }
}
