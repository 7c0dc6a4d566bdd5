" Solder's fusion rules. Keywords stay usable as names, so they are matched by what follows them.
" Of two matches at one place, the later wins.
if exists("b:current_syntax")
  finish
endif

syntax match solderCall /\v<\h\w*\ze%(\|\w+)*%([?*]|\{\d+,\s*\d+\})?\(/
syntax match solderCall /\v<%(slice|slices)\ze\(/
syntax match solderNumber /\v<%(0x\x+|\d+%(\.\d*)?%([eE][+-]?\d+)?)/
syntax match solderConstant /\v<%(true|false|inf|_)>/
syntax match solderType /\v<%(b?f|i|i?q|tq|[mn][xv]fp)\d\w*>/
syntax match solderModifier /\v<%(any|rows|strided|broadcast|reuses|overlaps)>/
syntax match solderModifier /\v<%(in|out|as|context|inplace|input|weight|state)>\ze\??\s+\h/
syntax match solderKeyword /\v<%(test|priority|attr|optional|where|scratch|emit|generate|when|else)>%(\s*[,).])@!/
syntax match solderKeyword /\v<%(output|place|graph|release|expect|fires|refused|absent|or)>%(\s*[,).])@!/
syntax match solderKeyword /\v^\s*\zs%(use|rule|pattern|dialect|type|enum|op|extern|extend\s+%(op|enum))\ze\s+\h/
syntax match solderName /\v<\h\w*\ze\s*\=[^=]/
syntax match solderName /\v\.\h\w*/
syntax region solderString start=/"/ skip=/\\./ end=/"\|$/
syntax match solderComment +//.*+ contains=@Spell
syntax match solderDoc +///.*+ contains=@Spell

highlight default link solderCall Function
highlight default link solderNumber Number
highlight default link solderConstant Constant
highlight default link solderType Type
highlight default link solderModifier StorageClass
highlight default link solderKeyword Statement
highlight default link solderString String
highlight default link solderComment Comment
highlight default link solderDoc SpecialComment

let b:current_syntax = "solder"
