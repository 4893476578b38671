# Plays Nushell's part by hand, for what a script cannot cause: Ctrl-C, and a later version.
plugin use vulkan_matrix
use support.nu *

const SPAN = {start: 0, end: 0}
def text [value: string] { {String: {val: $value, span: $SPAN}} }
def hello [version: string] { {Hello: {protocol: nu-plugin, version: $version, features: []}} }

def einsum [id: int, device: string, spec: string, input: any = Empty] {
    let named = [[{item: device, span: $SPAN} (text $device)] [{item: dtype, span: $SPAN} (text f32)]]
    {Call: [$id {Run: {name: 'vulkan matrix einsum', call: {head: $SPAN, positional: [(text $spec)], named: $named}, input: $input}}]}
}

def answers [] {
    try { open --raw answers | into binary | bytes at 8.. | from msgpack --objects | collect } catch { [] }
}
def answer [id: int] { answers | where $it.CallResponse?.0? == $id | get 0?.CallResponse.1 }

# Sends a record, pauses for a duration, waits for the answer to an int, and sends what a closure gives.
def perform [step: any] {
    match ($step | describe) {
        int => { eventually { (answer $step) != null } $'call ($step) was not answered'; 0x[] }
        duration => { sleep $step; 0x[] }
        closure => (do $step | append [] | each { to msgpack } | bytes collect | into binary)
        _ => ($step | to msgpack)
    }
}

# `listener` is a shell command that copies the plugin's output to the file `answers`. Nushell drops
# an error in a program's input, so a step that fails leaves it in a file, and lets the listener go on.
def converse [steps: list, listener: string = 'cat > answers'] {
    rm --force answers resume
    $steps | each {|step|
        try { perform $step } catch {|error|
            $error.rendered | save --force failure
            touch resume
            $error.raw
        }
    } | bytes collect | ^$env.PLUGIN --stdio | ^sh -c $listener
    if ('failure' | path exists) { check false (open --raw failure) }
}

let device = (vulkan matrix zeros 1 --dtype f32).device
let six = '->; i=4; sum(index(i))'
# Ten million million sines: far more than a second of work.
let endless = '->i; i=1000000; j=10000000; max[j](sin(index(i) * index(j)))'
converse [
    (hello 0.115.1) (einsum 0 $device $six) 0
    (einsum 1 $device $endless) (einsum 2 $device 'i->' {ListStream: {id: 0, span: $SPAN}})
    {Data: [0 {List: {Int: {val: 1, span: $SPAN}}}]} 1sec {Signal: Interrupt} {End: 0} 1 2
    {Signal: Reset} (einsum 3 $device $six) 3 {Call: [4 {Novelty: [1 2]}]} {Novelty: {}} 4 Goodbye
]
[(answer 1).Error.msg (answer 2).Error.msg] | expect ['Operation interrupted' 'Operation interrupted']
(answer 3).PipelineData.Value.0 | expect {Float: [6.0 [0 0]]}
(answer 4).Error.msg | expect 'Unsupported call'

converse [(hello 0.199.0) (einsum 0 $device $six) 0]
(answers).0.Hello.version | expect '0.199.0'
(answer 0).PipelineData.Value.0 | expect {Float: {val: 6.0, span: $SPAN}}

# Fetches the result of a spec, and sends `message` while the plugin is held up by a full pipe.
def during-into-nu [version: string, spec: string, message: record] {
    const HEARD = 10000
    let request = {||
        let matrix = (answer 0).PipelineData.Value.0 | update Custom.val.data { chunks 1 | each { into int } }
        {Call: [1 {Run: {name: 'vulkan matrix into-nu', call: {head: $SPAN, positional: [], named: []}, input: {Value: [$matrix null]}}}]}
    }
    converse [
        (hello $version) (einsum 0 $device $spec) 0 $request
        {|| eventually { (ls answers).0.size >= $HEARD * 1B } 'into-nu did not start' }
        $message 1sec {|| touch resume }
        {|| eventually { answers | any { $in.End? == 1 or $in.CallResponse?.1?.PipelineData?.Value?.0?.List? != null } } 'into-nu did not end' }
        (einsum 2 $device $six) 2
    ] $'dd bs=1 count=($HEARD) of=answers status=none; until [ -e resume ] || [ ! -e answers ]; do sleep 0.1; done; cat >> answers'
}
# The kinds of a list's values, with repeats left out.
def kinds [] { each { columns | first } | reduce --fold [] {|kind, seen| if $seen.0? == $kind { $seen } else { [$kind ...$seen] } } | reverse }
def streamed [] { answers | where $it.Data?.0? == 1 | each { $in.Data.1.List } }

# A list that has begun must get its length, so it ends in an error and nulls, as do those around it.
for version in [0.115.1 0.199.0] {
    during-into-nu $version '->ij; i=3; j=20000; index(j)' {Signal: Interrupt}
    let rows = (answer 1).PipelineData.Value.0.List.vals
    $rows | kinds | expect [List Error Nothing]
    $rows.0.List.vals | [($in | length) ($in | kinds)] | expect [20000 [Float Error Nothing]]
    $rows.1.Error.error.msg | expect 'Operation interrupted'
}
# A stream ends early: at Ctrl-C with an error, and without one when Nushell wants no more.
during-into-nu 0.115.1 '->i; i=2000000; index(i)' {Signal: Interrupt}
streamed | kinds | expect [Float Error]
during-into-nu 0.115.1 '->i; i=2000000; index(i)' {Drop: 1}
streamed | [($in | kinds) (($in | length) < 2000000)] | expect [[Float] true]

# from-nu asks for its default dtype between checking the cells and storing them, and is interrupted there.
let upload = einsum 0 $device '' {Value: [{List: {vals: [(text '1.5')], span: $SPAN}} null]}
    | update Call.1.Run { update name 'vulkan matrix from-nu' | update call.positional [] | update call.named { first 1 } }
let configuration = {Record: {val: {dtype: (text f32)}, span: $SPAN}}
converse [
    (hello 0.115.1) $upload {|| eventually { answers | any { $in.EngineCall? != null } } 'nothing was asked' }
    {Signal: Interrupt} {EngineCallResponse: [0 {PipelineData: {Value: [$configuration null]}}]} 0
]
(answer 0).Error.msg | expect 'Operation interrupted'
