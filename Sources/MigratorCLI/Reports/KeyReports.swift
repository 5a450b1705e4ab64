import KeySlots

extension KeyChange {
  func lines(in phrasing: FlagPhrasing) -> [String] {
    let code = recoveryCode.map {
      ["", "Recovery code: \($0)", "It is shown only now, and opens the data. Keep it away from the database.", ""]
    }
    return [message.sentence] + (code ?? []) + (hint.map { ["Next: \($0.text(in: phrasing))"] } ?? [])
  }
}

extension KeyListing {
  func lines(in phrasing: FlagPhrasing) -> [String] {
    guard !slots.isEmpty else {
      return ["No key is wrapped in this database.", "Next: `\(phrasing.spell(.keysInit, with: []))` wraps one"]
    }
    let rows = slots.map { [$0.id, $0.kind.rawValue, $0.kdf?.rawValue ?? "", $0.createdAt, $0.label ?? ""] }
    return ["Ways to the key \(keyID?.description ?? "of this database")", ""]
      + Section.columns([["slot", "kind", "kdf", "created", "label"]] + rows)
      + Section.findings("Warnings", warnings, in: phrasing)
  }
}
