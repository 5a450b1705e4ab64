import FieldCrypto

/// Fields' distinctive values, to be found at the edges of words in other text, whatever their ASCII case.
///
/// It keeps only hashes, which grow with the text, so one pass from the start of each word tries every length.
struct SoughtValues {
  struct Match: Hashable {
    /// A position among the fields that are sought.
    var field: Int32
    var distinctiveness: Distinctiveness
  }

  /// Of a longer value, only the start is sought.
  private static let longest = 192
  /// A value in more than this share of a field's rows is a default or a label, and says nothing of anyone.
  private static let commonShare = 0.02

  private struct Entry {
    var match: Match
    var repeats: Int32 = 1
  }

  private var entries: [UInt64: Entry] = [:]
  /// The hashes of the values' starts, at the lengths at which a search asks whether to go on.
  private var stems: Set<UInt64> = []
  private var totals: [Int32: Int] = [:]
  /// How many different values there are of each kind.
  private(set) var counts: [Match: Int] = [:]

  var count: Int { entries.count }

  mutating func add(_ value: Value, of field: Int) {
    let field = Int32(field)
    totals[field, default: 0] += 1
    let text = Self.trimmed(value.bytes).prefix(Self.longest)
    guard let distinctiveness = Distinctiveness(of: text) else { return }
    var hash = Hash()
    for (offset, byte) in text.enumerated() {
      hash.add(byte)
      if Self.endsStem(offset + 1) { stems.insert(hash.value) }
    }
    // Where two fields have one value, a copy of either is a copy.
    if entries[hash.value] == nil {
      entries[hash.value] = Entry(match: Match(field: field, distinctiveness: distinctiveness))
    } else if entries[hash.value]?.match.field == field {
      entries[hash.value]?.repeats += 1
    }
  }

  /// Drops what is too common to tell anything. It comes between adding values and searching.
  mutating func settle() {
    var words: [Int32: (distinct: Int, all: Int)] = [:]
    for entry in entries.values where entry.match.distinctiveness == .word {
      words[entry.match.field, default: (0, 0)].distinct += 1
      words[entry.match.field, default: (0, 0)].all += Int(entry.repeats)
    }
    entries = entries.filter { _, entry in
      switch entry.match.distinctiveness {
      case .unmistakable, .code, .phrase:
        let isCommon =
          entry.repeats > 3 && Double(entry.repeats) > Self.commonShare * Double(totals[entry.match.field] ?? 0)
        return !isCommon || (entry.match.distinctiveness == .unmistakable && entry.repeats < 50)
      case .word:
        // Words that repeat within a field, as first names and towns do, are everybody's.
        return words[entry.match.field].map { 10 * $0.distinct >= 9 * $0.all } ?? false
      }
    }
    counts = entries.values.reduce(into: [:]) { $0[$1.match, default: 0] += 1 }
  }

  /// Calls `found` with a hash that tells the values apart.
  func search(_ value: Value, found: (Match, UInt64) -> Void) {
    search(value.bytes, found: found)
    // JSON spells some characters as escapes, and JSON inside JSON does so twice.
    var text = value.bytes
    for _ in 0..<2 where text.contains(UInt8(ascii: "\\")) {
      text = JSONString.unescape(text)[...]
      search(text, found: found)
    }
  }

  private func search(_ bytes: ArraySlice<UInt8>, found: (Match, UInt64) -> Void) {
    let text = Self.trimmed(bytes)
    guard text.count >= Distinctiveness.shortest else { return }
    for start in text.indices where text[start].isInWord && (start == text.startIndex || !text[start - 1].isInWord) {
      var hash = Hash()
      for end in start..<min(start + Self.longest, text.endIndex) {
        hash.add(text[end])
        let length = end - start + 1
        if Self.endsStem(length) && !stems.contains(hash.value) { break }
        let endsWord = end + 1 == text.endIndex || !text[end + 1].isInWord || length == Self.longest
        guard length >= Distinctiveness.shortest, endsWord, let match = entries[hash.value]?.match else { continue }
        if match.distinctiveness != .word || length == text.count { found(match, hash.value) }
      }
    }
  }

  private static func endsStem(_ length: Int) -> Bool { length == Distinctiveness.shortest || length == 24 }

  private static func trimmed(_ text: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
    guard let first = text.firstIndex(where: \.isInWord), let last = text.lastIndex(where: \.isInWord) else {
      return []
    }
    return text[first...last]
  }

  /// FNV-1a, blind to ASCII case. It protects nothing: a chance collision only adds one match.
  private struct Hash {
    private(set) var value: UInt64 = 0xCBF2_9CE4_8422_2325

    mutating func add(_ byte: UInt8) {
      let folded = byte &- UInt8(ascii: "A") < 26 ? byte | 0x20 : byte
      value = (value ^ UInt64(folded)) &* 0x100_0000_01B3
    }
  }
}
