package dev.sheaf.connector.file.json;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.text.LineFormatWriter;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes a GeoJSON feature (RFC 7946) for each row, in a {@code FeatureCollection} or one to a line. */
final class GeoJsonWriter extends LineFormatWriter {
    private final boolean isCollection;
    private final List<Symbol> columns;
    private final Expr feature;

    /** @param extension {@code geojson} or {@code geojsonl} */
    GeoJsonWriter(List<Field> fields, String extension, String path, FormatOptions options) {
        super(extension, path, options);
        isCollection = options.getBoolean("array").orElse(extension.equals("geojson"));
        columns = createSymbols(fields);
        Symbol geometry = selectColumn(fields, options, "geometry_column", GeoJsonWriter::isGeometry);
        if (geometry == null
                ? options.getString("geometry_column").isEmpty()
                : !(geometry.type() instanceof Type.GeometryType || geometry.type() == Type.Primitive.JSON)) {
            throw SheafException.semantic(
                    "GeoJSON needs a column of type GEOMETRY or JSON as its geometry, or GEOMETRY_COLUMN NULL");
        }
        Symbol id = selectColumn(
                fields, options, "id_column", column -> column.name().equalsIgnoreCase("id") && isIdentifier(column));
        if (id != null && !isIdentifier(id)) {
            throw FormatOptions.createInvalidValueError("id_column", "a column of text or numbers");
        }
        List<Expr> properties = new ArrayList<>();
        for (Symbol column : columns) {
            if (!column.equals(geometry) && !column.equals(id)) {
                properties.addAll(List.of(createText(column.name()), convertValue(column)));
            }
        }
        List<Expr> members = new ArrayList<>(List.of(createText("type"), createText("Feature")));
        if (id != null) {
            members.addAll(List.of(createText("id"), id));
        }
        members.addAll(List.of(
                createText("geometry"),
                geometry == null ? new Expr.Literal(Type.Primitive.JSON, null) : convertValue(geometry),
                createText("properties"),
                ScalarFunctionRegistry.bindCall("json_object", properties)));
        feature = ScalarFunctionRegistry.bindCall("json_object", members);
    }

    /** {@code read_json} gives the geometry of a feature as JSON. */
    private static boolean isGeometry(Symbol column) {
        return column.type() instanceof Type.GeometryType
                || (column.type() == Type.Primitive.JSON && column.name().equalsIgnoreCase("geometry"));
    }

    private static boolean isIdentifier(Symbol column) {
        return column.type() == Type.Primitive.VARCHAR
                || column.type() == Type.Primitive.UUID
                || NumericTypes.isNumeric(column.type());
    }

    /** Returns the column that {@code optionName} names, or null if its value is NULL. Without the option, it is the first that satisfies {@code isDefault}. */
    private @Nullable Symbol selectColumn(
            List<Field> fields, FormatOptions options, String optionName, Predicate<Symbol> isDefault) {
        if (options.getString(optionName).orElse(null) instanceof String name) {
            return name.equalsIgnoreCase("null") ? null : columns.get(Field.indexOf(fields, name));
        }
        return columns.stream().filter(isDefault).findFirst().orElse(null);
    }

    private Expr convertValue(Symbol column) {
        if (column.type() instanceof Type.GeometryType) {
            return TypeCoercion.cast(
                    ScalarFunctionRegistry.bindCall("st_asgeojson", List.of(column)), Type.Primitive.JSON);
        }
        if (containsGeometry(column.type())) {
            throw SheafException.unsupported(
                    "GeoJSON output of a geometry inside the list, struct or map \"" + column.name() + "\"");
        }
        if (hasTemporalFormat() && JsonWriter.containsDate(column.type())) {
            JsonWriter.rejectNestedDates(column.type());
            return formatColumn(column);
        }
        return column;
    }

    private static boolean containsGeometry(Type type) {
        return type instanceof Type.GeometryType || type.children().stream().anyMatch(GeoJsonWriter::containsGeometry);
    }

    private static Expr createText(String text) {
        return new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(text));
    }

    @Override
    protected void writeHeader(GrowableBuffer lines, ArenaAllocator scratch) {
        if (isCollection) {
            lines.write("{\"type\":\"FeatureCollection\",\"features\":[".getBytes(StandardCharsets.UTF_8));
        }
    }

    @Override
    protected String getChunkSeparator() {
        return isCollection ? "," : "";
    }

    @Override
    protected String getFooter() {
        return isCollection ? "\n]}\n" : "";
    }

    @Override
    protected BiConsumer<Batch, ArenaAllocator> createBatchWriter(GrowableBuffer lines, Allocator allocator) {
        ExpressionExecutor executor = new ExpressionExecutor(List.of(feature), columns, allocator);
        return (batch, scratch) -> {
            long viewsAddress = Columns.flatten(
                            executor.evaluate(batch, scratch).getFirst(), batch.rowCount(), scratch)
                    .valuesAddress();
            for (int row = 0; row < batch.rowCount(); row++) {
                if (isCollection) {
                    JsonWriter.beginArrayElement(lines);
                }
                long featureOffset = lines.size();
                lines.append(StringViews.getDataAddress(viewsAddress, row), StringViews.getLength(viewsAddress, row));
                JsonWriter.replaceLineBreaks(lines, featureOffset);
                if (!isCollection) {
                    lines.write('\n');
                }
            }
        };
    }
}
