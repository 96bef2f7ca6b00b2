package dev.sheaf.expression.regex;

import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.memory.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The atoms of a pattern, each of which matches one character. A character's mask has a bit for each atom that matches
 * it. RE2/J computes the mask once per distinct character, so it alone defines character classes and case folding.
 */
final class CharacterClassMap {
    static final int MAX_ATOM_COUNT = 62;

    /** Set in the mask of the text's end. */
    static final long END = 1L << 62;

    /** Set in every mask. */
    static final long ANY = 1L << 63;

    private static final Pattern ASCII_LITERAL = Pattern.compile("[ -~&&[^.]]|\\\\\\p{Punct}");

    private final Map<String, Integer> atomIndexes = new HashMap<>();
    private final List<IntPredicate> atoms = new ArrayList<>();
    /** For each atom, the one ASCII character that it matches, or 0. */
    private final StringBuilder literals = new StringBuilder();

    private final long[] asciiMasks = new long[128];

    /** The masks of other characters, in pages of 256. */
    private long[] @Nullable [] pages = {};

    /** Returns the index of {@code atom} under the RE2/J {@code flags}, adding it if it is new. */
    int addAtom(String atom, int flags) {
        return atomIndexes.computeIfAbsent(flags + ":" + atom, _ -> {
            boolean literal = flags == 0 && atom.length() == 1 && !atom.equals(".");
            com.google.re2j.Pattern pattern = literal ? null : com.google.re2j.Pattern.compile(atom, flags);
            atoms.add(codePoint ->
                    pattern == null ? codePoint == atom.charAt(0) : pattern.matches(Character.toString(codePoint)));
            boolean isAsciiLiteral = (flags & com.google.re2j.Pattern.CASE_INSENSITIVE) == 0
                    && ASCII_LITERAL.matcher(atom).matches();
            literals.append(isAsciiLiteral ? atom.charAt(atom.length() - 1) : '\0');
            return atoms.size() - 1;
        });
    }

    char getLiteral(int atom) {
        return literals.charAt(atom);
    }

    int size() {
        return atoms.size();
    }

    /** The mask of the character at an offset, or of the end. */
    long getMask(long dataAddress, int offset, int length) {
        if (offset == length) {
            return END | ANY;
        }
        int firstByte = Memory.getByte(dataAddress, offset);
        return firstByte >= 0 && asciiMasks[firstByte] != 0
                ? asciiMasks[firstByte]
                : getOrComputeMask(decodeCodePoint(dataAddress, offset, length));
    }

    /** The code point at an offset. Each byte that is not UTF-8 is a U+FFFD. */
    static int decodeCodePoint(long dataAddress, int offset, int length) {
        int word = Memory.readInt(dataAddress, offset);
        int byteCount = getNextOffset(dataAddress, offset, length) - offset;
        return byteCount > 1 ? Utf8.decode(word, byteCount) : (byte) word >= 0 ? (byte) word : 0xFFFD;
    }

    private long getOrComputeMask(int codePoint) {
        long[] page = codePoint < asciiMasks.length ? asciiMasks : getOrCreatePage(codePoint >>> 8);
        if (page[codePoint & 0xFF] == 0) {
            long mask = ANY;
            for (int atom = 0; atom < atoms.size(); atom++) {
                mask |= atoms.get(atom).test(codePoint) ? 1L << atom : 0;
            }
            page[codePoint & 0xFF] = mask;
        }
        return page[codePoint & 0xFF];
    }

    private long[] getOrCreatePage(int pageIndex) {
        if (pageIndex >= pages.length) {
            pages = Arrays.copyOf(pages, pageIndex + 1);
        }
        long[] page = pages[pageIndex];
        if (page == null) {
            page = new long[256];
            pages[pageIndex] = page;
        }
        return page;
    }

    /** Where the next character starts. */
    static int getNextOffset(long dataAddress, int offset, int length) {
        int word = Memory.readInt(dataAddress, offset);
        int byteCount = (byte) word >= 0 ? 1 : Utf8.getSequenceLength(word);
        return offset + (byteCount == 0 || byteCount > length - offset ? 1 : byteCount);
    }

    /** Returns the offset of the character before {@code offset}. */
    static int getPreviousOffset(long dataAddress, int offset, int length) {
        int start = Utf8.findPreviousCodePointOffset(dataAddress, Math.max(offset - 4, 0), offset);
        return getNextOffset(dataAddress, start, length) == offset ? start : offset - 1;
    }
}
