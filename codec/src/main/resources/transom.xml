<?xml version="1.0" encoding="UTF-8"?>
<!--
  Transom's wire format. Ranks compare `version` when they meet, so raise it with every change.
  A frame is a FrameHeader followed by records. Every record starts with a RecordHeader.
-->
<sbe:messageSchema xmlns:sbe="http://fixprotocol.io/2016/sbe" package="dev.transom.codec" id="1" version="1"
                   byteOrder="littleEndian">
    <types>
        <!-- SBE insists on this header. Records use the shorter RecordHeader, which also has a total length. -->
        <composite name="messageHeader">
            <type name="blockLength" primitiveType="uint16"/>
            <type name="templateId" primitiveType="uint16"/>
            <type name="schemaId" primitiveType="uint16"/>
            <type name="version" primitiveType="uint16"/>
        </composite>
        <composite name="FrameHeader">
            <type name="sequence" primitiveType="int64" description="Frames sent earlier on this link"/>
        </composite>
        <composite name="RecordHeader">
            <type name="length" primitiveType="uint16" description="Of the whole record, this header included"/>
            <type name="templateId" primitiveType="uint16"/>
        </composite>
        <composite name="Reach" description="Opens the list of runs of an Access">
            <type name="bytes" primitiveType="int64" description="How far past its displacement the operation goes"/>
            <type name="operation" primitiveType="int64" description="Tells its pieces from those of others"/>
        </composite>
        <composite name="Run" description="Equal blocks at a constant stride">
            <type name="start" primitiveType="int64" description="Relative to the displacement"/>
            <type name="stride" primitiveType="int64"/>
            <type name="blockBytes" primitiveType="int32"/>
            <type name="blocks" primitiveType="int32"/>
        </composite>
        <enum name="Refusal" encodingType="uint8">
            <validValue name="CLOSED">0</validValue>
            <validValue name="OUT_OF_RANGE">1</validValue>
            <validValue name="NOT_ATTACHED">2</validValue>
            <validValue name="READ_ONLY">3</validValue>
            <validValue name="MISALIGNED">4</validValue>
            <validValue name="STALLED">5</validValue>
        </enum>
    </types>

    <sbe:message name="Departure" id="1" description="A rank has left or failed. The reason follows, in UTF-8">
        <field name="rank" id="1" type="int32"/>
        <field name="culprit" id="2" type="int32" description="The rank whose failure led to this one, or itself"/>
        <field name="failed" id="3" type="uint8"/>
    </sbe:message>

    <sbe:message name="Padding" id="9" description="Takes the place of a record that was withdrawn; ignored"/>

    <!-- Access, CompareExchange and Lock are requests. Both ends of a link number them 1, 2, 3... -->
    <sbe:message name="Access" id="2"
                 description="Followed by a Reach and `runs` Runs unless `runs` is 0, then by the data if it writes">
        <field name="exposure" id="1" type="int32" description="The target's id for the memory"/>
        <field name="displacement" id="2" type="int64"/>
        <field name="bytes" id="3" type="uint16"/>
        <field name="runs" id="4" type="uint16"/>
        <field name="action" id="5" type="uint16" description="What to do, with the data type and operator"/>
        <field name="flags" id="6" type="uint16"
               description="1 asks for an Acknowledgement; 2 refuses it if the request before was refused;
                            4 marks a piece before the last: if it is refused, so is the next;
                            8 puts an int64 start in place of each Run, for one block of `bytes` / `runs`"/>
    </sbe:message>
    <sbe:message name="CompareExchange" id="3" description="Answered by a Reply of `bytes` bytes">
        <field name="exposure" id="1" type="int32"/>
        <field name="displacement" id="2" type="int64"/>
        <field name="expected" id="3" type="int64"/>
        <field name="replacement" id="4" type="int64"/>
        <field name="bytes" id="5" type="uint8"/>
    </sbe:message>
    <sbe:message name="Lock" id="4" description="Answered by a Reply of 8 bytes">
        <field name="exposure" id="1" type="int32"/>
        <field name="member" id="2" type="int32" description="The origin's rank in the window"/>
        <field name="step" id="3" type="uint8"/>
        <field name="exclusive" id="4" type="uint8"/>
    </sbe:message>

    <sbe:message name="AcknowledgementRequest" id="5"/>
    <sbe:message name="Acknowledgement" id="6">
        <field name="sequence" id="1" type="int64" description="Every request up to this one has been served"/>
    </sbe:message>
    <sbe:message name="Reply" id="7" description="The data of the oldest unanswered fetch follows"/>
    <sbe:message name="Rejection" id="8" description="Takes the place of a Reply, if the request had one">
        <field name="exposure" id="1" type="int32"/>
        <field name="sequence" id="2" type="int64"/>
        <field name="displacement" id="3" type="int64"/>
        <field name="bytes" id="4" type="int64"/>
        <field name="refusal" id="5" type="Refusal"/>
    </sbe:message>

    <sbe:message name="Parts" id="1000" description="Never sent: SBE generates only the composites that a message uses">
        <field name="frame" id="1" type="FrameHeader"/>
        <field name="header" id="2" type="RecordHeader"/>
        <field name="reach" id="3" type="Reach"/>
        <field name="run" id="4" type="Run"/>
    </sbe:message>
</sbe:messageSchema>
