<?php
// The blind index of a value, as `migrator lookup` prints it. Apply the field's `normalize` steps first.
// MIGRATOR_LOOKUP_KEY holds what `migrator keys export --lookup` prints.
function blind_index(string $context, ?string $value): ?string
{
    $lookupKey = base64_decode(strtr(trim((string) getenv("MIGRATOR_LOOKUP_KEY")), "-_", "+/"), true);
    if ($lookupKey === false || strlen($lookupKey) !== 32) {
        throw new RuntimeException("MIGRATOR_LOOKUP_KEY is not a key");
    }
    $indexKey = hash_hkdf("sha256", $lookupKey, 32, "migrator lookup " . $context);
    return $value === null ? null : hash_hmac("sha256", $value, $indexKey);
}
