/// The associated data that ties a field's values to their place: the context, the type, perhaps a JSON path and
/// perhaps the row's key, joined by NUL bytes.
final class EnvelopeBinding {
  /// The associated data for one type, and the end of an envelope that carries it.
  private final class Variant {
    let prefixCount: Int
    var aad: [UInt8]
    var trailer: [UInt8] = []

    init(type: EnvelopeType, prefix: [UInt8]) {
      prefixCount = prefix.count
      aad = prefix
      EnvelopeLayout.appendTrailer(aad: aad, type: type, to: &trailer)
    }
  }

  private let bindsRow: Bool
  private let context: String?
  /// In the order of the types' positions.
  private let variants: [Variant]

  init(context: String?, path: String? = nil, bindsRow: Bool) {
    self.bindsRow = bindsRow
    let afterType = (path.map { "\0\($0)" } ?? "") + (bindsRow ? "\0" : "")
    self.context = context
    variants = EnvelopeType.all.map { type in
      let unbound = type.isPadded ? type.name : ""
      return Variant(type: type, prefix: Array((context.map { "\($0)\0\(type.name)\(afterType)" } ?? unbound).utf8))
    }
  }

  var isUnbound: Bool { context == nil }

  /// For a field that is not bound, it is empty, or only says that the value is padded.
  func aad(for type: EnvelopeType, in row: RowContext) -> [UInt8] {
    variant(for: type, in: row).aad
  }

  func aadAndTrailer(for type: EnvelopeType, in row: RowContext) -> (aad: [UInt8], trailer: [UInt8]) {
    let variant = variant(for: type, in: row)
    if bindsRow {
      variant.trailer.removeAll(keepingCapacity: true)
      EnvelopeLayout.appendTrailer(aad: variant.aad, type: type, to: &variant.trailer)
    }
    return (variant.aad, variant.trailer)
  }

  /// The type that some field's associated data names.
  static func type(in aad: some Collection<UInt8>) -> EnvelopeType? {
    let parts = aad.split(separator: 0, maxSplits: 2, omittingEmptySubsequences: false)
    if parts.count > 1 { return EnvelopeType(name: parts[1]) }
    return EnvelopeType(name: aad).flatMap { $0.isPadded ? $0 : nil }
  }

  /// The same place, for a value that has gained padding. Nil for associated data that is not of our making.
  static func padded(_ aad: [UInt8], type: ValueType) -> [UInt8]? {
    let name = ArraySlice(EnvelopeType(type, isPadded: true).name.utf8)
    guard aad.isEmpty || Self.type(in: aad) != nil else { return nil }
    var parts = aad.split(separator: 0, maxSplits: 2, omittingEmptySubsequences: false)
    parts[parts.count > 1 ? 1 : 0] = name
    return Array(parts.joined(separator: [0]))
  }

  /// Whether `text` holds the `aad` member of one of this field's envelopes.
  func isNamed(in text: ArraySlice<UInt8>) -> Bool {
    guard context != nil else { return false }
    return variants.contains { variant in
      // Three bytes make four characters, whatever follows them.
      let start = variant.aad.prefix(variant.prefixCount / 3 * 3)
      return text.contains(Base64URL.encode(Array(start)))
    }
  }

  /// The JSON path that some associated data names, if it is of the field with this context.
  static func path(in aad: some Collection<UInt8>, context: String) -> [UInt8]? {
    let parts = aad.split(separator: 0, maxSplits: 3, omittingEmptySubsequences: false)
    return parts.count > 2 && parts[0].elementsEqual(context.utf8) ? Array(parts[2]) : nil
  }

  private func variant(for type: EnvelopeType, in row: RowContext) -> Variant {
    let variant = variants[type.position]
    if bindsRow { variant.aad.replaceSubrange(variant.prefixCount..., with: row.key) }
    return variant
  }
}
