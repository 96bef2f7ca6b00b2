package dev.sheaf.connector.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.arrow.ArrowFormat;
import dev.sheaf.connector.file.csv.CsvFormat;
import dev.sheaf.connector.file.json.JsonFormat;
import dev.sheaf.connector.file.parquet.ParquetFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileFormatsTest {
    private final FileFormats formats =
            new FileFormats(List.of(new ParquetFormat(), new CsvFormat(), new JsonFormat(), new ArrowFormat()));

    @ParameterizedTest
    @CsvSource({
        "a.PQ,parquet",
        "a.b.tsv.gz,csv",
        "a.ndjson.ZST,json",
        "feather,arrow",
        "a.csv/b,",
        "a.gz,",
        ".gz,",
        "a.,"
    })
    void findsFormatByExtension(String fileName, String expectedName) {
        FileFormat format = formats.findByFileName(fileName);
        assertThat(format == null ? null : format.getName()).isEqualTo(expectedName);
    }

    @Test
    void findsFormatBySignature() {
        assertThat(formats.findBySignature("PAR1")).isInstanceOf(ParquetFormat.class);
        assertThat(formats.findBySignature("ARROW1")).isInstanceOf(ArrowFormat.class);
        assertThat(formats.findBySignature(" \n{")).isInstanceOf(JsonFormat.class);
        assertThat(formats.findBySignature("a,b")).isNull();
    }

    @Test
    void defaultsToParquetInFromAndCsvInCopy() {
        assertThat(formats.getForPath("data")).isInstanceOf(ParquetFormat.class);
        assertThat(formats.getForCopy(createOptions(Map.of()), "data")).isInstanceOf(CsvFormat.class);
    }

    @Test
    void prefersFormatOptionToExtension() {
        assertThat(formats.getForCopy(createOptions(Map.of("format", "JSON")), "a.csv"))
                .isInstanceOf(JsonFormat.class);
        assertThatThrownBy(() -> formats.getForCopy(createOptions(Map.of("format", "orc")), "a.csv"))
                .hasMessageContaining("parquet, csv, json or arrow");
    }

    private static FormatOptions createOptions(Map<String, Object> values) {
        return AbstractFileFormatTest.createOptions(values);
    }
}
