<?xml version="1.0"?>
<!-- Two books. <book id="0"/> is not one. -->
<shelf room='study'>
  <book id="1" title="Sea > Nodes">
    <note><![CDATA[<b class="x">bold</b>]]></note>
  </book>
  <book id="2" title='"Streams"'/>
</shelf>
