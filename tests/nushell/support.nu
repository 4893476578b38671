# What the plugin's tests share.

export const ROOT = path self ../..

export def check [condition: any, message: string] {
    if not $condition { error make --unspanned {msg: $message} }
}

# Passes if the input is exactly `expected`: 1 is not 1.0, and NaN is NaN.
export def expect [expected: any, name: string = 'value'] {
    let actual = $in | to nuon
    let wanted = $expected | to nuon
    if $actual != $wanted {
        error make {msg: $'($name): expected ($wanted), got ($actual)', label: {text: here, span: (metadata $expected).span}}
    }
}

# The error that a closure raises, or null.
export def error-of [action: closure] {
    try { null | do $action | ignore; null } catch {|error|
        let details = if 'details' in ($error | columns) { $error.details } else { $error.json | from json }
        {labels: $details.labels, text: ([$details.msg ...$details.labels.text $details.help] | compact | str join "\n")}
    }
}

# Passes if the closure fails with an error that holds each of the phrases.
export def refuses [action: closure, ...phrases: string] {
    let error = error-of $action
    check ($error != null) $'no error from (view source $action)'
    for phrase in $phrases {
        check ($error.text | str contains $phrase) $"(view source $action) should say '($phrase)', but says:\n($error.text)"
    }
}

# Ends the test as skipped unless the device in use has all the dtypes.
export def require-dtypes [...dtypes: string] {
    let name = (vulkan matrix zeros 1 --dtype f32).device
    let available = vulkan matrix devices | where device == $name | get 0.dtypes
    if ($dtypes | any {|dtype| $dtype not-in $available }) {
        print $'Skipped: ($name) lacks one of ($dtypes)'
        exit 77
    }
}

# Runs source text in a new Nushell, with a cache of its own if it would change the tuning.
export def run-source [source: string, name: string] {
    $"plugin use vulkan_matrix\nuse `($ROOT)/tests/nushell/support.nu` expect\n($source)" | save --force source.nu
    let settings = if $source =~ 'matrix tune' { {VKE_CACHE_DIR: (pwd | path join cache)} } else { {} }
    let outcome = with-env $settings { ^$nu.current-exe source.nu | complete }
    check ($outcome.exit_code == 0) $"($name) failed:\n($outcome.stderr)"
}

# Waits until the closure holds, since drops reach the plugin a little after the fact.
export def eventually [condition: closure, message: string] {
    for attempt in 1..300 {
        if (do $condition) { return }
        sleep 100ms
    }
    check false $message
}
