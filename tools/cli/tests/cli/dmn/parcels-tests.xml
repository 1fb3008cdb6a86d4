<?xml version="1.0" encoding="UTF-8"?>
<testCases xmlns="http://www.omg.org/spec/DMN/20160719/testcase" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <testCase id="member">
    <inputNode name="Parcel">
      <component name="weight/kg"><value xsi:type="xsd:decimal">50</value></component>
      <component name="town"><value xsi:type="xsd:string">Bern</value></component>
    </inputNode>
    <inputNode name="Is a member?"><value xsi:type="xsd:boolean">true</value></inputNode>
    <resultNode name="Total"><expected><value xsi:type="xsd:double">26.666666667</value></expected></resultNode>
  </testCase>
  <testCase id="fee alone">
    <inputNode name="Parcel">
      <component name="weight/kg"><value xsi:type="xsd:decimal">2</value></component>
      <component name="town"><value xsi:type="xsd:string">Zürich</value></component>
    </inputNode>
    <resultNode name="Pre-tax fee"><expected><value xsi:type="xsd:decimal">4.5</value></expected></resultNode>
  </testCase>
  <testCase id="gap">
    <inputNode name="Parcel">
      <component name="weight/kg"><value xsi:type="xsd:decimal">30</value></component>
      <component name="town"><value xsi:type="xsd:string">Bern</value></component>
    </inputNode>
    <resultNode name="Pre-tax fee"><expected><value xsi:nil="true"/></expected></resultNode>
  </testCase>
</testCases>
