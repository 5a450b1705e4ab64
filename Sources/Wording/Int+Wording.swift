extension Int {
  /// With thousands separators.
  package var grouped: String {
    self < 1000 ? String(self) : "\((self / 1000).grouped),\(String(self % 1000 + 1000).dropFirst())"
  }

  /// "1 row", "1,200 rows".
  package func counting(_ noun: String, plural: String? = nil) -> String {
    "\(grouped) \(self == 1 ? noun : plural ?? noun + "s")"
  }

  /// "512 B", "1.4 MB".
  package var byteSize: String {
    let units = [(1_000_000_000_000, "TB"), (1_000_000_000, "GB"), (1_000_000, "MB"), (1000, "kB")]
    guard let (size, unit) = units.first(where: { self >= $0.0 }) else { return "\(self) B" }
    return "\(self / size).\(self % size / (size / 10)) \(unit)"
  }
}
