<?php
// Calls what Laravel's `encrypted` cast calls, on each value of the JSON rows on standard input.
require "Illuminate/Encryption/autoload.php";

[, $cipher, $method] = $argv;
$encrypter = new Illuminate\Encryption\Encrypter(base64_decode(substr(getenv("APP_KEY"), 7)), $cipher);
$rows = json_decode(stream_get_contents(STDIN), true);
array_walk_recursive($rows, function (&$value) use ($encrypter, $method) {
    $value = $value === null ? null : $encrypter->$method($value);
});
echo json_encode($rows);
