package dev.sheaf.expression.cast;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.geometry.GeoJsonParser;
import dev.sheaf.columnar.geometry.GeometryJson;
import dev.sheaf.columnar.geometry.WkbReader;
import dev.sheaf.columnar.geometry.WktParser;
import dev.sheaf.columnar.type.GeometryValues;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.RowCursor;
import java.time.ZoneId;

/** The casts of GEOMETRY and GEOGRAPHY: from and to WKT in VARCHAR and JSON, WKB in BLOB, and each other. Text may also be GeoJSON. */
record GeometryCasts() implements CastFamily {
    @Override
    public boolean canCast(Type from, Type to) {
        if (from instanceof Type.GeometryType source && to instanceof Type.GeometryType target) {
            GeometryValues.requireCompatibleCrs(source, target);
            return true;
        }
        Type other = from instanceof Type.GeometryType ? to : from;
        return other.isText() || other == Type.Primitive.BLOB;
    }

    @Override
    public Kernel createKernel(Type from, Type to, boolean lenient, ZoneId zone) {
        if (from == Type.Primitive.JSON) {
            return createParser(to, lenient, GeometryCasts::parseJson);
        }
        if (from == Type.Primitive.VARCHAR) {
            return createParser(to, lenient, row -> {
                String text = row.getString(0);
                row.setText(text.stripLeading().startsWith("{") ? GeoJsonParser.parse(text) : WktParser.parse(text));
            });
        }
        if (from == Type.Primitive.BLOB) {
            WkbReader reader = new WkbReader();
            return createParser(to, lenient, row -> {
                if (reader.validate(row.getDataAddress(0), row.getLength(0))) {
                    row.setText(row.getDataAddress(0), row.getLength(0));
                } else {
                    row.setText(reader.toCanonical(row.getDataAddress(0), row.getLength(0)));
                }
            });
        }
        if (to.isText()) {
            String quote = to == Type.Primitive.JSON ? "\"" : "";
            return RowCursor.createKernel(
                    to,
                    row -> row.setText(
                            quote + GeometryValues.formatWkt(row.getDataAddress(0), row.getLength(0)) + quote));
        }
        return (arguments, _, _, _) -> arguments.getFirst();
    }

    /** A string holds WKT, and an object is GeoJSON. */
    private static void parseJson(RowCursor row) {
        String json = row.getString(0).strip();
        if (json.equals("null")) {
            row.setNull();
        } else if (json.startsWith("\"")) {
            row.setText(WktParser.parse(String.valueOf(
                    GeometryJson.parseObject("{\"wkt\":" + json + "}", "JSON").get("wkt"))));
        } else {
            row.setText(GeoJsonParser.parse(json));
        }
    }

    private static Kernel createParser(Type to, boolean lenient, RowCursor.RowFunction parser) {
        return RowCursor.createKernel(
                to,
                !lenient
                        ? parser
                        : row -> {
                            try {
                                parser.compute(row);
                            } catch (SheafException e) {
                                if (e.code() != SheafException.Code.DATA) {
                                    throw e;
                                }
                                row.setNull();
                            }
                        });
    }
}
