import FieldCrypto
import LibraryFormats
import Wording

extension TablePolicy {
  /// Seals its fields together. `record` has the twin, the format and the format's options.
  package mutating func setRecord(_ record: FieldPolicy, at location: SourceLocation?) throws(PolicyError) {
    guard let twin = record.into, record.lookup == nil, record.paths.isEmpty, record.source == nil, record.when == nil
    else {
      throw PolicyError(
        "`record` takes `into`, a format and that format's options", hint: "for example `record: {into: sealed}`",
        at: location)
    }
    for (index, field) in fields.enumerated() {
      guard field.into == nil, field.lookup == nil, field.paths.isEmpty, field.source == nil, field.when == nil,
        field.library == nil, field.bind == .column
      else {
        throw PolicyError(
          "a field of a `record` has no twin, format, binding, index or condition of its own",
          hint: "give such options to the record or the table", at: field.name.location)
      }
      fields[index].member = field.member ?? field.name.value
      fields[index].recordContext = record.context?.value
      fields[index].into = twin
      fields[index].library = record.library
      fields[index].library?.options["encoding"] = nil
      fields[index].bind = record.bind
      fields[index].foreign = record.foreign
      fields[index].empty = .encrypt
      // Its length would tell which members it has.
      fields[index].pad = record.library == nil ? record.pad ?? .multiple(of: Padding.usualSize) : nil
    }
    try fields.map { Located($0.member ?? "", at: $0.name.location) }.refuseRepeats(
      in: "the record", hint: "give each field an `as` of its own")
  }
}

extension Policy {
  /// `key_per_tier`. A record has the tier of its most sensitive member.
  package mutating func giveEachTierAKey() throws(PolicyError) {
    for (number, table) in tables.enumerated() {
      guard table.keyPer == nil else {
        throw PolicyError(
          "`key_per_tier` cannot be used with `key_per`", hint: "an owner has one key", at: table.name.location)
      }
      for (index, field) in table.fields.enumerated() where field.library?.key == nil {
        let isHigh =
          field.member == nil ? field.sensitivity == .high : table.fields.contains { $0.sensitivity == .high }
        tables[number].fields[index].tier = isHigh ? .high : .medium
      }
    }
  }
}
