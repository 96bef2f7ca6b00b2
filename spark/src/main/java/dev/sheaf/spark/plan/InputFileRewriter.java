package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.scan.FileColumns;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FileSourceConstantMetadataStructField;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/**
 * Replaces {@code input_file_name}, {@code input_file_block_start} and {@code input_file_block_length} with columns of the
 * scan below. Spark's versions read a thread-local variable, which is right only if rows pass one at a time.
 */
final class InputFileRewriter {
    /** A scan gets all three: canonical plans have no column names, so scans with different ones could be taken for equal. */
    private final List<AttributeReference> columns = Stream.of(
                    FileSourceConstantMetadataStructField.apply(
                            FileColumns.INPUT_FILE_NAME, DataTypes.StringType, false),
                    FileSourceConstantMetadataStructField.apply(
                            FileColumns.INPUT_FILE_BLOCK_START, DataTypes.LongType, false),
                    FileSourceConstantMetadataStructField.apply(
                            FileColumns.INPUT_FILE_BLOCK_LENGTH, DataTypes.LongType, false))
            .map(DataTypeUtils::toAttribute)
            .toList();

    private InputFileRewriter() {}

    static boolean usesInputFile(SparkPlan node) {
        return node.expressions().exists(expression -> expression.exists(child -> getColumnIndex(child) >= 0));
    }

    private static int getColumnIndex(Expression expression) {
        return switch (expression) {
            case InputFileName _ -> 0;
            case InputFileBlockStart _ -> 1;
            case InputFileBlockLength _ -> 2;
            default -> -1;
        };
    }

    /** Rewrites the calls that only projections and filters separate from a supported scan, and leaves the others. */
    static SparkPlan rewrite(SparkPlan node) {
        if (!usesInputFile(node) || !readsSupportedScan(node)) {
            return node.mapChildren(InputFileRewriter::rewrite);
        }
        return copyTags(
                node,
                new ProjectExec(
                        ScalaConverters.toSeq(ScalaConverters.<NamedExpression>toList(node.output())),
                        new InputFileRewriter().addColumns(node)));
    }

    private static boolean readsSupportedScan(SparkPlan node) {
        if (node instanceof FileSourceScanExec) {
            try {
                ScanSupport.checkSupported(node);
                return true;
            } catch (FallbackException unsupported) {
                return false;
            }
        }
        return (node instanceof ProjectExec || node instanceof FilterExec)
                && readsSupportedScan(node.children().head());
    }

    private SparkPlan addColumns(SparkPlan node) {
        if (node instanceof FileSourceScanExec scan) {
            // The constructor's parameters differ between Spark releases.
            return scan.makeCopy(IntStream.range(0, scan.productArity())
                    .mapToObj(index -> scan.productElementName(index).equals("output")
                            ? appendColumns(scan.output())
                            : scan.productElement(index))
                    .toArray());
        }
        SparkPlan rewritten = node.mapChildren(this::addColumns).mapExpressions(this::replaceCalls);
        return rewritten instanceof ProjectExec project
                ? copyTags(node, new ProjectExec(appendColumns(project.projectList()), project.child()))
                : rewritten;
    }

    private Seq<NamedExpression> appendColumns(Seq<? extends NamedExpression> expressions) {
        return ScalaConverters.toSeq(
                Stream.concat(ScalaConverters.<NamedExpression>toList(expressions).stream(), columns.stream())
                        .toList());
    }

    private Expression replaceCalls(Expression expression) {
        int index = getColumnIndex(expression);
        return index >= 0 ? columns.get(index) : expression.mapChildren(this::replaceCalls);
    }

    private static SparkPlan copyTags(SparkPlan source, SparkPlan target) {
        target.copyTagsFrom(source);
        return target;
    }
}
